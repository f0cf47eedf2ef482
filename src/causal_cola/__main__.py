from causal_cola.cli import main

main()
