package app;

import forms.Forms;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            Forms.submitForm(args[1]);
        } else {
            System.out.println(args[1]);
        }
    }
}
