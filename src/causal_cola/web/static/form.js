const element = (id) => document.getElementById(id);
const STAGES = {
  Covariates: "Imagining what came before",
  Effects: "Trying each event another way",
  Checks: "Checking the answer",
};

let events = [];
let latestSplit = 0;
let isWorking = false;
let typingTimer;

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is `cola serve` still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function showProblem(message) {
  element("problem").textContent = message ?? "";
  element("problem").hidden = !message;
}

function showEvents(found) {
  events = found;
  element("events").replaceChildren(...events.map((text, index) => {
    const label = document.createElement("label");
    const choice = Object.assign(document.createElement("input"), {
      type: "radio", name: "target", value: index, disabled: index === 0, checked: index === events.length - 1,
    });
    label.append(choice, `${index + 1}. ${text}`);
    return label;
  }));
  element("choice").hidden = !events.length;
  element("explain").disabled = isWorking || !events.length;
}

async function split() {
  const own = ++latestSplit;
  const story = element("story").value;
  let found = [];
  let problem;
  try {
    if (story.trim()) found = (await call("/api/split", { story, split: element("split").value })).events;
  } catch (error) {
    problem = error.message;
  }
  if (own !== latestSplit) return;
  showEvents(found);
  showProblem(problem);
}

function showProgress({ ahead, progress }) {
  const bar = element("progress");
  if (progress?.total) bar.value = progress.done / progress.total;
  else bar.removeAttribute("value");
  const stage = progress ? STAGES[progress.stage] ?? progress.stage : "Reading the story";
  element("stage").textContent = ahead ? `Waiting behind ${ahead}` : stage;
}

async function explain(submission) {
  submission.preventDefault();
  const target = Number(new FormData(element("form")).get("target"));
  isWorking = element("explain").disabled = element("result").hidden = true;
  element("working").hidden = false;
  showProblem();
  try {
    let job = await call("/api/jobs", { story: events, target, check: element("check").checked });
    while (job.state === "waiting" || job.state === "running") {
      showProgress(job);
      await new Promise((resolve) => setTimeout(resolve, 300));
      job = await call(`/api/jobs/${job.id}`);
    }
    if (job.error) throw new Error(job.error);
    element("report").src = element("save").href = `/api/jobs/${job.id}/report`;
    element("result").hidden = false;
  } catch (error) {
    showProblem(error.message);
  }
  isWorking = false;
  element("working").hidden = true;
  element("explain").disabled = !events.length;
}

element("story").addEventListener("input", () => {
  // Until the new text is split, the listed events are not the story.
  latestSplit++;
  events = [];
  element("explain").disabled = true;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(split, 400);
});
element("split").addEventListener("change", split);
element("form").addEventListener("submit", explain);
element("report").addEventListener("load", ({ target: frame }) => {
  const page = frame.contentDocument.body;
  new ResizeObserver(() => { frame.style.height = `${page.offsetHeight + 2}px`; }).observe(page);
  if (frame.src) frame.scrollIntoView({ behavior: "smooth" });
});
split();
