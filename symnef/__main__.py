"""`python -m symnef ...` is `symnef ...`."""

from symnef.cli.supervisor import main

if __name__ == "__main__":
    main()
