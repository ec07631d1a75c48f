package app;

import forms.Writer;
import java.util.ServiceLoader;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            for (Writer writer : ServiceLoader.load(Writer.class)) {
                writer.write(args[1]);
            }
        } else {
            System.out.println(args[1]);
        }
    }
}
