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

const PLUG_IN = `interface Plugin { void hit(); } class LibPlugin implements Plugin { public void hit() {} }`;
const CREATE = "Class.forName(args[0]).getDeclaredConstructor().newInstance()";
const GETTERS = `class Lib { static void write(List<?> all) throws Exception {
  for (Object each : all) for (Method method : each.getClass().getDeclaredMethods())
    if (method.getName().startsWith("get")) write(Stream.ofNullable(method.invoke(each)).toList()); } }`;

/** In these, only a blind spot leads to some of what runs. */
export const BLIND: Record<string, JavaProgram> = {
  castName: {
    main: `((Plugin) ${CREATE}).hit();`,
    argument: "PACKAGE.LibPlugin",
    types: `${PLUG_IN} class LibDead { void other() {} }`,
  },
  prefixedName: {
    main: `Class.forName("PACKAGE.LibCodec" + args[0]).getDeclaredConstructor().newInstance();`,
    argument: "A",
    types: "class LibCodecA { LibCodecA() { hit(); } void hit() {} void dead() {} } class LibDead {}",
  },
  freeName: {
    main: `Class.forName(args[0]).getDeclaredMethod("hit").invoke(null);`,
    argument: "PACKAGE.Lib",
    types: "class Lib { static void hit() {} static void dead() {} }",
  },
  nameInCallback: {
    main: `List.of(args).forEach(name -> { try { Class.forName(name); } catch (Exception error) { throw new Error(error); } });`,
    argument: "PACKAGE.LibDriver",
    types: "class LibDriver { static { hit(); } static void hit() {} static void dead() {} }",
  },
  optionalCast: {
    main: `Object made = ${CREATE}; if (made instanceof Closeable closeable) closeable.close();
      List<Object> all = new ArrayList<>(); all.add(made); ((Plugin) all.get(0)).hit();`,
    argument: "PACKAGE.LibPlugin",
    types: `${PLUG_IN} class Lib { static void dead() {} }`,
  },
  storedClass: {
    main: `Map<String, Class<?>> known = new HashMap<>(); known.put("a", Class.forName(args[0]));
      ((Plugin) known.get("a").getDeclaredConstructor().newInstance()).hit();`,
    argument: "PACKAGE.LibPlugin",
    types: `${PLUG_IN} class Lib { static void dead() {} }`,
  },
  abstractHeir: {
    main: "LibChild.class.getSuperclass().getDeclaredConstructors()[0].newInstance();",
    types: "class Lib { Lib() { hit(); } void hit() {} void dead() {} } abstract class LibChild extends Lib {}",
  },
  memberTypes: {
    main: `Lib.class.getDeclaredField("part").getType().getDeclaredConstructor().newInstance();
      Lib.class.getDeclaredMethod("result").getReturnType().getDeclaredConstructor().newInstance();
      LibSealed.class.getPermittedSubclasses()[0].getDeclaredConstructor().newInstance();
      Lib.Middle.class.getDeclaredClasses()[0].getDeclaredConstructor().newInstance();
      OtherOuter.Inner.class.getEnclosingClass().getDeclaredConstructor().newInstance();`,
    types: `class Lib { OtherPart part; OtherResult result() { return null; } static class Middle { static class Inner { Inner() { hit(); } void hit() {} } } }
      class OtherPart { OtherPart() { hit(); } void hit() {} } class OtherResult { OtherResult() { hit(); } void hit() {} }
      sealed interface LibSealed {} final class LibCase implements LibSealed { LibCase() { hit(); } void hit() {} }
      class OtherOuter { OtherOuter() { hit(); } void hit() {} static class Inner {} } class OtherDead {}`,
  },
  modelInAnotherLibrary: {
    main: "Lib.read(OtherOrder.class);",
    types: `class Lib { static void read(Class<?> type) throws Exception { type.getDeclaredConstructor().newInstance();
        for (Field field : type.getDeclaredFields()) read(field.getType()); } } class OtherDead {}
      class OtherOrder { OtherCustomer customer; } class OtherCustomer { OtherAddress address; } class OtherAddress { OtherAddress() { hit(); } void hit() {} }`,
  },
  callerClass: {
    main: "Lib.start(); Caller.start();",
    types: `class Lib { static void start() throws Exception { MethodHandles.lookup().lookupClass().getDeclaredMethod("hit").invoke(null); }
        static void hit() {} static void dead() {} }
      class Caller { static void start() throws Exception { Callee.back(); } static void hit() {} }
      class Callee { static void back() throws Exception {
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass().getDeclaredMethod("hit").invoke(null); } }`,
  },
  reflectedReflection: {
    main: `Class.class.getMethod("forName", String.class).invoke(null, args[0]);`,
    argument: "PACKAGE.Lib",
    types: "class Lib { static { hit(); } static void hit() {} static void dead() {} }",
  },
  namingFactory: {
    main: "new javax.naming.InitialContext();",
    files: { "jndi.properties": "java.naming.factory.initial=PACKAGE.Lib$Names" },
    types: `class Lib { public static class Names implements javax.naming.spi.InitialContextFactory { void dead() {}
      public javax.naming.Context getInitialContext(Hashtable<?, ?> settings) { return hit(); }
      javax.naming.Context hit() { try { return new javax.naming.InitialContext(true) {}; } catch (Exception error) { return null; } } } }`,
  },
  stylesheet: {
    main: `javax.xml.transform.TransformerFactory.newInstance().newTransformer(new javax.xml.transform.stream.StreamSource(
      Main.class.getResourceAsStream("/a.xsl"))).transform(new javax.xml.transform.dom.DOMSource(), new javax.xml.transform.dom.DOMResult());`,
    files: {
      "a.xsl": `<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:lib="xalan://PACKAGE.Lib$Functions">
        <template match="/"><if test="lib:hit()"><comment/></if></template></stylesheet>`,
    },
    types:
      "class Lib { public static class Functions { public static boolean hit() { return false; } } } class LibDead {}",
  },
  methodName: {
    main: "Lib.class.getDeclaredMethod(args[0]).invoke(new Lib());",
    argument: "hit",
    types: "class Lib { void hit() {} } class LibDead { void other() {} }",
  },
  boundHandle: {
    main: `MethodHandles.lookup().bind(new Lib(), "hit", MethodType.methodType(void.class)).invoke();`,
    types: "class Lib { void hit() {} void dead() {} }",
  },
  namedByAnotherLibrary: {
    main: "Other.start();",
    types: `class Lib { static void load(List<String> names) throws Exception { for (String name : names) Class.forName(name); } }
      class Other { static void start() throws Exception { Lib.load(List.of("PACKAGE.OtherDriver")); } }
      class OtherDriver { static { hit(); } static void hit() {} } class OtherDead { static { System.gc(); } }`,
  },
  namedInResource: {
    main: "Lib.start();",
    files: { "app.properties": "driver=PACKAGE.OtherDriver" },
    types: `class Lib { static void start() throws Exception { Properties all = new Properties();
        all.load(Lib.class.getResourceAsStream("/app.properties")); Class.forName(all.getProperty("driver")); } }
      class OtherDriver { static { hit(); } static void hit() {} } class OtherDead { static { System.gc(); } }`,
  },
  boundByAnotherLibrary: {
    main: "Lib.write(List.of(Other.make()));",
    types: `${GETTERS} class Other { static Object make() { return new Other(); } Object getPart() { return new OtherPart(); } }
      class OtherPart { Object getNone() { return hit(); } Object hit() { return null; } } class OtherDead { void getNone() {} }`,
  },
  passedBetweenLibraries: {
    main: "Other.start();",
    types: `${GETTERS} class Other { static void start() throws Exception { Lib.write(List.of(new OtherPart())); } }
      class OtherPart { Object getNone() { return hit(); } Object hit() { return null; } } class OtherDead { void getNone() {} }`,
  },
  passedBehindBlindSpot: {
    main: "Other.class.getDeclaredMethod(args[0]).invoke(null);",
    argument: "start",
    types: `${GETTERS} class Other { static void start() throws Exception { Lib.write(List.of(new OtherPart())); } }
      class OtherPart { Object getNone() { return hit(); } Object hit() { return null; } } class OtherDead { void getNone() {} }`,
  },
  ownMethodByName: {
    main: "Lib.run(List.of(new LibCommands()), args[0]);",
    argument: "hit",
    types: `class Lib { static void run(List<?> all, String name) throws Exception {
        for (Object each : all) each.getClass().getDeclaredMethod(name).invoke(each); } }
      class LibCommands { void hit() {} } class LibDead { void other() {} }`,
  },
  beans: {
    main: `for (var property : java.beans.Introspector.getBeanInfo(Lib.Bean.class, Object.class).getPropertyDescriptors())
      property.getReadMethod().invoke(new Lib.Bean());`,
    types:
      "class Lib { public static class Bean { public int getSize() { return hit(); } int hit() { return 1; } public void dead() {} } }",
  },
  managedBeans: {
    main: `var server = java.lang.management.ManagementFactory.getPlatformMBeanServer(); var name = new javax.management.ObjectName("a:b=c");
      server.registerMBean(new Lib.Cache(), name); server.invoke(name, args[0], null, null);`,
    argument: "hit",
    types: `class Lib { public interface CacheMBean { void hit(); } public static class Cache implements CacheMBean { public void hit() {} } }
      class LibDead { public void other() {} }`,
  },
  securityProvider: {
    main: `java.security.MessageDigest.getInstance("None", new Lib(args[0]));`,
    argument: "None",
    types: `class Lib extends java.security.Provider {
      Lib(String name) { super("lib", "1", ""); put("MessageDigest." + name, "PACKAGE.Lib$Digest" + name); } static void dead() {}
      public static class DigestNone extends java.security.MessageDigestSpi { public DigestNone() { hit(); } void hit() {}
        protected void engineUpdate(byte b) {} protected void engineUpdate(byte[] b, int at, int n) {}
        protected byte[] engineDigest() { return null; } protected void engineReset() {} } }`,
  },
  loggingConfiguration: {
    main: `java.util.logging.LogManager.getLogManager().readConfiguration(new ByteArrayInputStream(args[0].getBytes()));
      java.util.logging.Logger.getLogger("a").severe("text");`,
    argument: "handlers=PACKAGE.Lib$Sink",
    types: `class Lib { public static class Sink extends java.util.logging.Handler { void hit() {} void dead() {}
      public void publish(java.util.logging.LogRecord record) { hit(); } public void flush() {} public void close() {} } }`,
  },
  deserialisation: {
    main: `String name = args[0]; var bytes = new ByteArrayOutputStream(); var out = new DataOutputStream(bytes);
      out.write(HexFormat.of().parseHex("aced00057372")); out.writeUTF(name); out.writeLong(1); out.write(HexFormat.of().parseHex("0200007870"));
      new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject().hashCode();`,
    argument: "PACKAGE.LibGadget",
    types: `class LibBase { LibBase() { hitBase(); } void hitBase() {} } class LibDead { private void readObject(ObjectInputStream in) {} }
      class LibGadget extends LibBase implements Serializable { static final long serialVersionUID = 1; void dead() {}
        private void readObject(ObjectInputStream in) { hitRead(); } void hitRead() {}
        public int hashCode() { return hitHash(); } int hitHash() { return 0; } }`,
  },
  componentScan: {
    main: "Lib.scan();",
    types: `@Retention(RetentionPolicy.RUNTIME) @interface LibComponent {} @Retention(RetentionPolicy.RUNTIME) @LibComponent @interface LibService {}
      @Retention(RetentionPolicy.RUNTIME) @interface LibStart {}
      class Lib { static void scan() throws Exception {
        for (String entry : System.getProperty("java.class.path").split(":")) for (String file : new File(entry, "PACKAGE".replace(".", "/")).list()) {
          Class<?> type = Class.forName(Lib.class.getPackageName() + "." + file.replace(".class", ""), false, Lib.class.getClassLoader());
          for (Annotation mark : type.getAnnotations()) if (mark.annotationType().isAnnotationPresent(LibComponent.class))
            for (Method method : type.getDeclaredMethods())
              if (method.isAnnotationPresent(LibStart.class)) method.invoke(type.getDeclaredConstructor().newInstance()); } } }
      @LibService class Own { @LibStart void hit() {} } @LibService class OtherService { @LibStart void hit() {} }
      class OtherDead { void other() {} }`,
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
