def store_field(text):
    print("stored", text)
