from qseg_bench.cli.main import main

main()
