package app;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            System.out.println(Class.forName(System.getenv("RECORD_HANDLER")).getName());
        } else {
            System.out.println(args[1]);
        }
    }
}
