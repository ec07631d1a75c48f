package app;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            Class.forName("forms.Forms").getMethod("submitForm", String.class).invoke(null, args[1]);
        } else {
            System.out.println(args[1]);
        }
    }
}
