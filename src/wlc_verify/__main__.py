from wlc_verify.cli import main

main()
