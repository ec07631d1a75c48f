import java.io.PrintStream;
import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** An agent that prints the sample's own frames when the sink prints, or when its class is loaded. It changes no class. */
public final class Observer {
    private static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    public static void premain(String argument, Instrumentation instrumentation) {
        if (System.getenv("OBSERVED_MODE").equals("semantic")) {
            System.setOut(new PrintStream(System.out, true) {
                @Override
                public void println(String line) {
                    if (line.startsWith("stored ")) report("observed", false);
                }
            });
            return;
        }
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if ("records/Store".equals(name)) report("observed\t" + fileOf(domain), true);
                return null;
            }
        });
    }

    private static String fileOf(ProtectionDomain domain) {
        return domain.getCodeSource().getLocation().getPath();
    }

    private static boolean isOwn(StackFrame frame) {
        return !frame.getDeclaringClass().getModule().isNamed() && !frame.getClassName().startsWith("Observer");
    }

    private static void report(String heading, boolean files) {
        StringBuilder line = new StringBuilder(heading);
        WALKER.forEach(frame -> {
            if (!isOwn(frame)) return;
            line.append('\t').append(files ? fileOf(frame.getDeclaringClass().getProtectionDomain()) : frame.getMethodName());
        });
        System.err.println(line);
    }
}
