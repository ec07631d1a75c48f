import sys

import records


def main():
    command, text = sys.argv[1:]
    records.echo_text(f"{command} {text}")


if __name__ == "__main__":
    main()
