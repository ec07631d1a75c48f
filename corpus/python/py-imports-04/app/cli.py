import sys


def main():
    command, text = sys.argv[1:]
    if command == "save":
        import records

        records.store_field(text)
    else:
        print(text)


if __name__ == "__main__":
    main()
