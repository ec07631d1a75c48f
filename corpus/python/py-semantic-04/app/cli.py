import os
import sys


def main():
    command, text = sys.argv[1:]
    if command == "save":
        scope = {}
        with open(os.path.join(os.path.dirname(__file__), "store.template")) as template:
            exec(template.read(), scope)
        scope["save"](text)


if __name__ == "__main__":
    main()
