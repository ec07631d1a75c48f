import sys

from records import recorded


@recorded
def announce(text):
    print(text)


def main():
    command, text = sys.argv[1:]
    if command == "save":
        announce(text)


if __name__ == "__main__":
    main()
