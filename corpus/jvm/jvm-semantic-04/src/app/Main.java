package app;

public final class Main {
    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            byte[] bytes = Main.class.getResourceAsStream("handler.bin").readAllBytes();
            new Loader().define(bytes).getMethod("storeField", String.class).invoke(null, args[1]);
        } else {
            System.out.println(args[1]);
        }
    }
}
