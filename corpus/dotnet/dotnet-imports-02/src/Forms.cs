using System;

namespace Forms;

public static class Form
{
    public static void SubmitForm(string text) => Console.WriteLine(text.ToUpperInvariant());
}
