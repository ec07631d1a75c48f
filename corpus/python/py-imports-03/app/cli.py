import importlib
import os
import sys


def main():
    command, text = sys.argv[1:]
    plugin = os.environ.get("RECORD_PLUGIN")
    if plugin:
        importlib.import_module(plugin)
    print(command, text)


if __name__ == "__main__":
    main()
