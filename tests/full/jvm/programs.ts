/**
 * Small Java programs. Every method whose name starts with `hit` runs, and every one with `dead` in its own or its class's
 * name is proven unreached. Classes named `Lib…` and `Other…` go into two libraries, and the rest is the application.
 */
export interface JavaProgram {
  /** The body of `main`. In it and in what follows, `PACKAGE` is the program's package. */
  main: string;
  types: string;
  /** The first argument. */
  argument?: string;
  /** The application's resources. */
  files?: Record<string, string>;
}

/** What runs in these is `reachable`. */
export const EXACT: Record<string, JavaProgram> = {
  dispatch: {
    main: "Shape shape = args.length > 0 ? new Square() : new Square() { void draw() { super.draw(); } }; shape.draw();",
    types: `abstract class Shape { abstract void draw(); void dead() {} void hitInherited() {} }
      class Square extends Shape { void draw() { hitInherited(); } } class DeadCircle extends Shape { void draw() {} }`,
  },
  defaults: {
    main: "Top top = new Both(); top.hit(); Top.hitStatic();",
    types: `interface Top { void hit(); static void hitStatic() {} default void dead() {} }
      interface Left extends Top { default void hit() { hitPrivate(); } private void hitPrivate() {} }
      interface Right extends Top {} class Both implements Right, Left {}
      interface DeadSide extends Top { default void hit() {} }`,
  },
  bridges: {
    main: `Source<?> source = new Words(); source.hit(); Runnable task = new Task(); new Thread(task).start();`,
    types: `interface Source<T> { T hit(); } class Words implements Source<String> { public String hit() { return ""; } }
      class Base { public void run() { hit(); } void hit() {} } class Task extends Base implements Runnable {}`,
  },
  pointsTo: {
    main: "new Holder(new Used()).codec.encode(); Codec spare = new Spare(); spare.name();",
    types: `interface Codec { void encode(); default void name() {} } class Holder { Codec codec; Holder(Codec c) { codec = c; } }
      class Used implements Codec { public void encode() { hit(); } void hit() {} }
      class Spare implements Codec { public void encode() { dead(); } void dead() {} }`,
  },
  containers: {
    main: `Job[] array = { new A() }; array[0].hit(); Map.of(1, new B()).get(1).hit(); new C().copy().hit();
      try { throw new Failure(); } catch (RuntimeException error) { ((Job) error).hit(); }`,
    types: `interface Job { void hit(); } class A implements Job { public void hit() {} void dead() {} }
      class B implements Job { public void hit() {} }
      class C implements Job, Cloneable { public void hit() {} Job copy() throws Exception { return (Job) clone(); } }
      class Failure extends RuntimeException implements Job { public void hit() {} }`,
  },
  manyReceivers: {
    main: Array.from({ length: 20 }, (_, at) => `Job.run(new Job${at}());`).join(" "),
    types: `interface Job { void hit(); static void run(Job job) { job.hit(); } } class DeadJob implements Job { public void hit() {} }
      ${Array.from({ length: 20 }, (_, at) => `class Job${at} implements Job { public void hit() {} }`).join(" ")}`,
  },
  initialisers: {
    main: "new Child(); Object[] all = { DeadHeir.shared, DeadConstant.LIMIT, DeadLiteral.class, new DeadLiteral[0] };",
    types: `class Log { static int hitParent() { return 1; } static int hitDefault() { return 1; } static int hitOwner() { return 1; }
        static int dead() { return 1; } }
      class Parent { static { Log.hitParent(); } } interface WithDefault { int A = Log.hitDefault(); default void other() {} }
      interface Plain { int B = Log.dead(); } class Child extends Parent implements WithDefault, Plain {}
      class Owner { static int shared = Log.hitOwner(); } class DeadHeir extends Owner { static { Log.dead(); } }
      class DeadConstant { static final int LIMIT = 1; static { Log.dead(); } } class DeadLiteral { static { Log.dead(); } }`,
  },
  hiddenField: {
    main: "Child.JOB.hit();",
    types: `class Job { void hit() {} } class Parent { private static Job JOB; }
      interface Jobs { Job JOB = new Job(); } class Child extends Parent implements Jobs {}`,
  },
  lambdas: {
    main: `Step called = () -> Work.hitBody(), idle = () -> Work.dead(); called.go(); Supplier<Work> make = Work::new;
      Consumer<Work> unbound = Work::hitUnbound; unbound.accept(make.get()); new Thread(new Work()::hitBound).start();
      Step.twice(Work::hitStatic); Stream.of(1).map(Work::hitBoxed).forEach(Work::hitResult); ((Step & Marker) () -> {}).hitMarker();`,
    types: `interface Step { void go(); static void twice(Step step) { step.go(); } } interface Marker { default void hitMarker() {} }
      class Work { static void hitBody() {} static void dead() {} void hitUnbound() {} void hitBound() {} static void hitStatic() {}
        static Work hitBoxed(int count) { return new Work(); } void hitResult() {} }`,
  },
  lambdaDefaults: {
    main: `Function<String, String> first = text -> Work.hitFirst(); first.andThen(text -> Work.hitSecond()).apply("");
      Step step = Work::hitStep; step.hitTwice(); Comparator<String> order = (a, b) -> Work.hitOrder(); order.reversed().compare("", "");`,
    types: `interface Step { void go(); default void hitTwice() { go(); } default void dead() {} }
      class Work { static String hitFirst() { return ""; } static String hitSecond() { return ""; } static void hitStep() {}
        static int hitOrder() { return 0; } }`,
  },
  records: {
    main: "new HashSet<>(List.of(new Pair(new Part(), 1))).toString();",
    types: `record Pair(Part part, int dead) { Pair { hit(); } static void hit() {} }
      class Part { public String toString() { return hitText(); } public int hashCode() { return hitHash(); }
        String hitText() { return ""; } int hitHash() { return 1; } void dead() {} }`,
  },
  enums: {
    main: `switch (Level.valueOf(args[0])) { case LOW -> Level.LOW.hit(); default -> {} }
      EnumSet.allOf(Side.class).forEach(Side::hit); Tone.class.getEnumConstants()[0].hit();`,
    argument: "LOW",
    types: `enum Level { LOW { void hit() {} }; abstract void hit(); void dead() {} }
      enum Side { LEFT; void hit() {} } enum Tone { DARK; void hit() {} } enum DeadKind { ONE }`,
  },
  annotationValues: {
    main: "Mark mark = LibMarked.class.getAnnotation(Mark.class); mark.mode().hit(); mark.fallback().hit();",
    types: `enum Mode { FAST { void hit() {} }; abstract void hit(); } enum Fallback { SLOW; void hit() {} void dead() {} }
      @Retention(RetentionPolicy.RUNTIME) @interface Mark { Mode mode(); Fallback fallback() default Fallback.SLOW; }
      @Mark(mode = Mode.FAST) class LibMarked {}`,
  },
  services: {
    main: `for (Codec codec : ServiceLoader.load(Codec.class)) codec.hit(); java.nio.charset.Charset.isSupported("x-none");`,
    files: {
      "META-INF/services/PACKAGE.Codec": "# codecs\r\n  PACKAGE.Lib$Listed # the one\r\n",
      "META-INF/services/PACKAGE.Unasked": "PACKAGE.Lib$DeadUnasked",
      "META-INF/services/java.nio.charset.spi.CharsetProvider": "PACKAGE.Lib$Charsets",
    },
    types: `interface Codec { void hit(); } interface Unasked {} class Lib {
      public static class Listed implements Codec { public void hit() {} } public static class DeadUnasked implements Unasked {}
      public static class DeadUnlisted implements Codec { public void hit() {} }
      public static class Charsets extends java.nio.charset.spi.CharsetProvider { java.nio.charset.Charset hit() { return null; }
        public java.nio.charset.Charset charsetForName(String name) { return hit(); }
        public Iterator<java.nio.charset.Charset> charsets() { return null; } } }`,
  },
  callbacks: {
    main: `Runtime.getRuntime().addShutdownHook(new Hook()); new TreeSet<>(List.of(new Key())); new Dice();
      new Source().readAllBytes(); String text = "" + new Label(); new Kept().use();`,
    types: `class Hook extends Thread { public void run() { hit(); } void hit() {} public void dead() {} }
      class Key implements Comparable<Key> { public int compareTo(Key other) { return other.hit(); } int hit() { return 0; } }
      class Dice extends Random { public void setSeed(long seed) { hit(); } void hit() {} }
      class Source extends InputStream { public int read() { return hit(); } int hit() { return -1; } }
      class Label { public String toString() { return hit(); } String hit() { return ""; } }
      class Kept { void use() {} public String toString() { return dead(); } String dead() { return ""; } }`,
  },
  constantReflection: {
    main: `Class<?> type = Lib.load("PACKAGE.LibTarget"); type.getDeclaredMethod("hit").invoke(type.getDeclaredConstructor().newInstance());
      ((LibPart) type.getDeclaredField("PART").get(null)).hit(); Lib.load(LibTarget.class.getName() + "Helper");`,
    types: `class Lib { static Class<?> load(String name) throws Exception { return Class.forName(name); } }
      class LibTarget { static Object PART = new LibPart(); void hit() {} void dead() {} } class LibPart { void hit() {} }
      class LibTargetHelper { static { hit(); } static void hit() {} } class LibDead { static { System.gc(); } }`,
  },
  handles: {
    main: `var lookup = MethodHandles.lookup(); var none = MethodType.methodType(void.class);
      lookup.findStatic(Lib.class, "hitStatic", none).invoke();
      lookup.findVirtual(Lib.class, "hitVirtual", none).invoke(lookup.findConstructor(Lib.class, none).invoke());
      lookup.findStaticVarHandle(Lib.class, "part", Part.class).set(new Part()); Lib.part.hit();
      Lib lib = new Lib(); Lib.UPDATER.set(lib, new Piece()); lib.piece.hit();`,
    types: `class Lib { static Part part; volatile Piece piece; static void hitStatic() {} void hitVirtual() {} void dead() {}
        static final AtomicReferenceFieldUpdater<Lib, Piece> UPDATER = AtomicReferenceFieldUpdater.newUpdater(Lib.class, Piece.class, "piece"); }
      class Part { void hit() {} } class Piece { void hit() {} }`,
  },
  inheritedProvider: {
    main: `ServiceLoader.load(Runnable.class).stream().map(ServiceLoader.Provider::get).forEach(Runnable::run);`,
    files: { "META-INF/services/java.lang.Runnable": "PACKAGE.Lib$Heir" },
    types: `class Lib { static class Base { public void run() { hit(); } void hit() {} void dead() {} }
      public static class Heir extends Base implements Runnable {} }`,
  },
  controlFlow: {
    main: `Job job = new First(); for (int round = 0; round < 2; round++) { job.hit(); job = new Second(); }
      try { job = new Third(); Integer.parseInt("x"); job = null; } catch (RuntimeException error) { job.hit(); }
      long wide = 1; Holder holder = new Holder(); (holder.job = switch (args.length) { case 1 -> new Fourth(); default -> null; }).hit(wide += 2);
      try (Resource resource = new Resource()) { synchronized (holder) { holder.job.hit(); } }`,
    types: `interface Job { void hit(); default void hit(long count) {} } class Holder { Job job; }
      ${["First", "Second", "Third", "Fourth", "Dead"].map((name) => `class ${name} implements Job { public void hit() {} }`).join(" ")}
      class Resource implements AutoCloseable { public void close() { hit(); } void hit() {} }`,
  },
  boxedArguments: {
    main: `IntConsumer take = Work::take; take.accept(1); Supplier<Object> count = Work::count; Work.take(count.get());
      Runnable reflect = () -> Work.hitLater(); reflect.getClass().getMethod("run").invoke(reflect);`,
    types: `class Work { static int count() { return 1; } static void hitLater() {} static void dead() {}
      static void take(Object boxed) { ((Integer) boxed).describeConstable().ifPresent(value -> hit()); } static void hit() {} }`,
  },
  streamClass: {
    main: "ObjectStreamClass.lookup(Lib.class);",
    types:
      "class Lib implements Serializable { static final long serialVersionUID = 1; static { hit(); } static void hit() {} void dead() {} }",
  },
  rebuiltException: {
    main: `var task = java.util.concurrent.ForkJoinTask.adapt((Runnable) () -> { throw new Lib.Failure(1); });
      Thread worker = new Thread(task::quietlyInvoke); worker.start(); worker.join(); task.getException();`,
    types: `class Lib { static void hit() {} static void dead() {} public static class Failure extends RuntimeException {
      Failure(int code) {} public Failure(Throwable cause) { hit(); } public Failure(String text) { dead(); } } }`,
  },
  bundles: {
    main: `ResourceBundle.getBundle("PACKAGE.Lib$Texts", Locale.FRENCH).keySet();`,
    types: `class Lib { static Object[][] hit() { return new Object[0][]; }
      public static class Texts_fr extends ListResourceBundle { protected Object[][] getContents() { return hit(); } }
      public static class DeadTexts extends ListResourceBundle { protected Object[][] getContents() { return null; } } }`,
  },
  proxies: {
    main: `Api real = new Real(); Api api = (Api) Proxy.newProxyInstance(Api.class.getClassLoader(), new Class<?>[] { Api.class },
        (self, method, values) -> method.isDefault() ? InvocationHandler.invokeDefault(self, method, values) : method.invoke(real, values));
      api.hit(new Part()); api.hitDefault();`,
    types: `interface Api { void hit(Part part); default void hitDefault() {} void dead(); } class Part { void hit() {} }
      class Real implements Api { public void hit(Part part) { part.hit(); } public void dead() {} }`,
  },
  proxiedInterface: {
    main: `new Thread((Runnable) Proxy.newProxyInstance(Task.class.getClassLoader(), new Class<?>[] { Task.class },
      (self, method, values) -> InvocationHandler.invokeDefault(self, method, values))).start();`,
    types: `interface Task extends Runnable { int A = hitInitialiser(); static int hitInitialiser() { return 1; }
      default void run() { hit(); } static void hit() {} static void dead() {} }`,
  },
  serialisation: {
    main: `var out = new ObjectOutputStream(new ByteArrayOutputStream()); out.writeObject(new Outer());
      Captured captured = new Captured(); out.writeObject((Step) () -> captured.other());`,
    types: `class Outer implements Serializable { Inner inner = new Inner(); private void readObject(ObjectInputStream in) { dead(); } void dead() {} }
      class Inner implements Serializable { Object writeReplace() { return hit(); } Object hit() { return ""; } }
      interface Step extends Serializable { void go(); }
      class Captured implements Serializable { private void writeObject(ObjectOutputStream out) { hit(); } void hit() {} void other() {} }`,
  },
};

/** So many methods lie behind its blind spot that the later ones are only skimmed. */
const CHAIN = Array.from({ length: 2100 }, (_, at) => `static void step${at}() throws Throwable { step${at + 1}(); }`);

export const behindLongChain = ({ main, types, ...rest }: JavaProgram): JavaProgram => ({
  ...rest,
  main: `Chain.args = args; Chain.class.getDeclaredMethod("begin" + "".repeat(args.length)).invoke(null);`,
  types: `${types} class Chain { static String[] args; static void begin() throws Throwable { Steps.step0(); } }
    class Steps { ${CHAIN.join("\n")} static void step${CHAIN.length}() throws Throwable { Last.run(Chain.args); } }
    class Last { static void run(String[] args) throws Throwable { ${main} } }`,
});
