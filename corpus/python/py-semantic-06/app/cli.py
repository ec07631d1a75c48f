import sys

from session import Session


def main():
    command, text = sys.argv[1:]
    if command == "save":
        with Session(text) as session:
            print(session.text)


if __name__ == "__main__":
    main()
