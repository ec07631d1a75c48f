def store_field(text):
    print("stored", text)


def echo_text(text):
    print(text)
