"""`python -m simstudy` is the `simstudy` command."""

from simstudy.cli import main

if __name__ == "__main__":
    main()
