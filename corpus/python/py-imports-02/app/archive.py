import records


def archive(text):
    records.store_field(text)
