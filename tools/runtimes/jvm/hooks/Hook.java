package loadlab.probe;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** What to run around some methods. It sees their arguments and their result, and can change neither. */
final class Hook {
  /** For the methods of an interface, which are known by their names and types. */
  static final String ANY_CLASS = "(?!java/).*";

  interface Entry {
    /** `self` is null in a static method. Gives what to do when the method ends, or null. */
    Exit enter(Object self, Object[] args) throws Exception;
  }

  interface Exit {
    /** `error` is null if the method returned, and `result` is null unless it returned an object. */
    void exit(Object result, Throwable error) throws Exception;
  }

  final List<String> methods;
  final Entry entry;
  private final Pattern classes;
  private final Pattern descriptor;

  /** `methods` are names with spaces between. The patterns match a whole class name, and the start of a descriptor. */
  Hook(String classes, String methods, String descriptor, Entry entry) {
    this.classes = Pattern.compile(classes);
    this.methods = Arrays.asList(methods.split(" "));
    this.descriptor = Pattern.compile(descriptor);
    this.entry = entry;
  }

  boolean fitsClass(String internalName) {
    return classes.matcher(internalName).matches();
  }

  boolean fitsDescriptor(String text) {
    return descriptor.matcher(text).lookingAt();
  }
}
