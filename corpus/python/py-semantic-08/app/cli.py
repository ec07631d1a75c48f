import sys

import fields


def main():
    command, text = sys.argv[1:]
    fields.echo_text(f"{command} {text}")


if __name__ == "__main__":
    main()
