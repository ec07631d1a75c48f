import sys

from formatting import shout


def main():
    command, text = sys.argv[1:]
    print(command, shout(text))


if __name__ == "__main__":
    main()
