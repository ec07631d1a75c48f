def store_field(text):
    print("stored", text)


class Transaction:
    def __enter__(self):
        return self

    def __exit__(self, *failure):
        store_field(self.text)


class Session(Transaction):
    def __init__(self, text):
        self.text = text
