/** Small Java programs in the form of those in programs.ts. */
import type { JavaProgram } from "./programs.ts";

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
      class OtherOrder { OtherCustomer customer; } class OtherCustomer { OtherAddress address; }
      class OtherAddress { OtherAddress() { hit(); } void hit() {} }`,
  },
  arrayType: {
    main: `Lib[].class.getComponentType().getDeclaredConstructor().newInstance();
      new Other[args.length].getClass().getComponentType().getDeclaredConstructor().newInstance();`,
    types:
      "class Lib { Lib() { hit(); } void hit() {} void dead() {} } class Other { Other() { hit(); } void hit() {} }",
  },
  declaredTypes: {
    main: `Lib.class.getDeclaredMethod("fail").getExceptionTypes()[0].getDeclaredConstructor().newInstance();
      MethodType.fromMethodDescriptorString("()Lsample/declaredTypes/Other;", null).returnType().getDeclaredConstructor().newInstance();`,
    types: `class Lib { void fail() throws LibFailure {} } class LibFailure extends Exception { LibFailure() { hit(); } void hit() {} }
      class Other { Other() { hit(); } void hit() {} void dead() {} }`,
  },
  typeToken: {
    main: "new LibToken<OtherModel>() {}.create();",
    types: `class LibToken<T> { Object create() throws Exception {
        return ((Class<?>) ((ParameterizedType) getClass().getGenericSuperclass()).getActualTypeArguments()[0]).getDeclaredConstructor().newInstance(); } }
      class OtherModel { OtherModel() { hit(); } void hit() {} void dead() {} }`,
  },
  formattedName: {
    main: `Lib.load(String.format("%s.Other%s", Main.class.getPackageName(), args[0]));`,
    argument: "Driver",
    types: `class Lib { static void load(String name) throws Exception { Class.forName(name); } }
      class OtherDriver { static { hit(); } static void hit() {} static void dead() {} }`,
  },
  givenNameInCallback: {
    main: `Runnable task = () -> Lib.load(args[0]); task.run();`,
    argument: "PACKAGE.OtherDriver",
    types: `class Lib { static void load(String name) { try { Class.forName(name); } catch (Exception error) { throw new Error(error); } } }
      class OtherDriver { static { hit(); } static void hit() {} static void dead() {} }`,
  },
  constantOrComputedName: {
    main: `((Plugin) Class.forName(System.getProperty("none", args[0]), true, Main.class.getClassLoader()).asSubclass(Plugin.class)
      .getDeclaredConstructors()[0].newInstance()).hit();`,
    argument: "PACKAGE.LibPlugin",
    types: `${PLUG_IN} class LibDead {}`,
  },
  uncastBranch: {
    main: `Object made = ${CREATE}; if (made instanceof Plugin plugin) plugin.hashCode(); else made.getClass().getDeclaredMethod("hit").invoke(made);`,
    argument: "PACKAGE.Lib",
    types: "interface Plugin {} class Lib { void hit() {} void dead() {} }",
  },
  twoUsesOfOneLoader: {
    main: `if (args.length > 1) ((Plugin) Loader.load(args[1]).getDeclaredConstructor().newInstance()).hashCode();
      Loader.load(args[0]).getDeclaredMethod("hit").invoke(null);`,
    argument: "PACKAGE.Lib",
    types: `interface Plugin {} class Loader { static Class<?> load(String name) throws Exception { return Class.forName(name); } }
      class Lib { static void hit() {} static void dead() {} }`,
  },
  ownMethodOfLibraryObject: {
    main: `Runnable task = () -> { try { Object made = List.of(Lib.make()).get(0); made.getClass().getDeclaredMethod(args[0].trim()).invoke(made); }
      catch (Exception error) { throw new Error(error); } }; task.run();`,
    argument: "hit",
    types: "class Lib { static Object make() { return new Lib(); } void hit() {} } class LibDead { void other() {} }",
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
