from entcli.cli.main import main

main()
