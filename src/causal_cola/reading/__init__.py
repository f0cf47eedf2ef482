"""Files in: stories, collections of stories, and labelled data sets."""
