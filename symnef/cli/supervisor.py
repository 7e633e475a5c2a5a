"""The entry point."""


def main() -> None:
    from symnef.cli.app import symnef

    symnef(prog_name="symnef")
