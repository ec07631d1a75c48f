import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from records import Field


def describe(field: "Field | str"):
    return str(field)


def main():
    command, text = sys.argv[1:]
    print(command, describe(text))


if __name__ == "__main__":
    main()
