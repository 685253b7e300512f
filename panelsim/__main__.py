"""`python -m panelsim` is the `panelsim` command."""

from panelsim.cli.app import main

if __name__ == "__main__":
    main()
