import os
import sys

import records


def main():
    command, text = sys.argv[1:]
    handler = os.environ.get("RECORD_HANDLER")
    if handler:
        getattr(records, handler)(text)
    else:
        print(command, text)


if __name__ == "__main__":
    main()
