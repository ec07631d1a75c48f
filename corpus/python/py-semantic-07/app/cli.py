import sys

from records import RecordWriter


class DryRun:
    def write(self, text):
        print("would store", text)


class Preview(DryRun, RecordWriter):
    pass


def main():
    command, text = sys.argv[1:]
    Preview().write(f"{command} {text}")


if __name__ == "__main__":
    main()
