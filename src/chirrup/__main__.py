from chirrup.cli.main import main

main()
