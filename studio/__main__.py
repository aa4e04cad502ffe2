"""`python -m studio` is the `trinimark` command, in the form that `torchrun -m` and the window start."""

from studio.cli.main import main

if __name__ == "__main__":
    main()
