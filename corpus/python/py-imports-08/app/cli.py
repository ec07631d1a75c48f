import sys

from records import *


def main():
    command, text = sys.argv[1:]
    if command == "save":
        store.store_field(text)


if __name__ == "__main__":
    main()
