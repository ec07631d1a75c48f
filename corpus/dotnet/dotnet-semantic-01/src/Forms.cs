using Records;

namespace Forms;

public static class Form
{
    public static void SubmitForm(string text) => Store.StoreField(text.Trim());
}
