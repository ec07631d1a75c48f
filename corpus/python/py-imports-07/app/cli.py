import sys

from records import *


def main():
    command, text = sys.argv[1:]
    echo_text(f"{command} {text}")


if __name__ == "__main__":
    main()
