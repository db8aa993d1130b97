from simcore_cli.main import main

main()
