from fields import store_field


def test_prints(capsys):
    store_field("alpha")
    assert capsys.readouterr().out == "stored alpha\n"
