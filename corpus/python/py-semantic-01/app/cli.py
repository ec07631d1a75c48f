import sys

from forms import submit_form


def main():
    command, text = sys.argv[1:]
    if command == "save":
        submit_form(text)
    else:
        print(text)


if __name__ == "__main__":
    main()
