package loadlab.probe;

import static org.objectweb.asm.Opcodes.ANEWARRAY;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.NEW;
import static org.objectweb.asm.Opcodes.NEWARRAY;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** Has the user's classes report before and after each instruction that gives an object. Those are the sites. */
final class AllocationWeaver implements ClassFileTransformer {
  static final int MAX_SITES = 200_000;

  private static final Type BEFORE = Type.getType(IntConsumer.class);
  private static final Type AFTER = Type.getType(ObjIntConsumer.class);

  private final OwnCode ownCode;
  private final Frames frames;
  private final StackTraceElement[] sites = new StackTraceElement[MAX_SITES];
  private final boolean[] creations = new boolean[MAX_SITES];
  private int count;

  AllocationWeaver(OwnCode ownCode) {
    this.ownCode = ownCode;
    frames = new Frames(ownCode);
  }

  /** Only those that are loaded. The JVM verifies them first, and changes none if it refuses one. */
  void rewriteOwnClasses(Instrumentation instrumentation) throws UnmodifiableClassException {
    Class<?>[] loaded = instrumentation.getAllLoadedClasses();
    Class<?>[] own =
        Arrays.stream(loaded).filter(instrumentation::isModifiableClass).filter(ownCode::isOwn).toArray(Class<?>[]::new);
    instrumentation.addTransformer(this, true);
    try {
      instrumentation.retransformClasses(own);
    } finally {
      instrumentation.removeTransformer(this);
    }
  }

  Frame describe(int site) {
    return frames.frameOf(sites[site], false);
  }

  boolean isCreation(int site) {
    return creations[site];
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
    if (loaded == null) return null;
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    ClassVisitor visitor =
        new ClassVisitor(ASM9, writer) {
          private String file;

          @Override
          public void visitSource(String source, String debug) {
            file = source;
            super.visitSource(source, debug);
          }

          @Override
          public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, method, type, signature, thrown);
            return new Sites(new GeneratorAdapter(next, access, method, type), next, loaded.getName(), file);
          }
        };
    reader.accept(visitor, 0);
    return writer.toByteArray();
  }

  private final class Sites extends MethodVisitor {
    private final GeneratorAdapter code;
    private final String className;
    private final String file;
    private int line;
    /** For each object whose constructor is yet to be called, whether it will be left on the stack. */
    private final Deque<Boolean> unconstructed = new ArrayDeque<>();

    Sites(GeneratorAdapter code, MethodVisitor next, String className, String file) {
      super(ASM9, next);
      this.code = code;
      this.className = className;
      this.file = file;
    }

    @Override
    public void visitLineNumber(int number, Label start) {
      line = number;
      super.visitLineNumber(number, start);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == DUP && unconstructed.poll() != null) unconstructed.push(true);
      super.visitInsn(opcode);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
      watch(opcode == NEWARRAY, true, () -> mv.visitIntInsn(opcode, operand));
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      if (opcode == NEW) unconstructed.push(false);
      watch(opcode == ANEWARRAY, true, () -> mv.visitTypeInsn(opcode, type));
    }

    @Override
    public void visitMultiANewArrayInsn(String type, int dimensions) {
      watch(true, true, () -> mv.visitMultiANewArrayInsn(type, dimensions));
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
      boolean creates = name.equals("<init>") && !unconstructed.isEmpty() && unconstructed.pop();
      watch(creates || givesObject(type), creates, () -> mv.visitMethodInsn(opcode, owner, name, type, isInterface));
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
      watch(givesObject(type), false, () -> mv.visitInvokeDynamicInsn(name, type, bootstrap, arguments));
    }

    private boolean givesObject(String methodType) {
      return Type.getReturnType(methodType).getSort() >= Type.ARRAY;
    }

    private void watch(boolean isSite, boolean isCreation, Runnable instruction) {
      if (!isSite || count == MAX_SITES) {
        instruction.run();
        return;
      }
      int site = count++;
      sites[site] = new StackTraceElement(className, code.getName(), file, line);
      creations[site] = isCreation;
      code.getStatic(Bridge.TYPE, "allocating", BEFORE);
      code.push(site);
      code.invokeInterface(BEFORE, Method.getMethod("void accept(int)"));
      instruction.run();
      code.dup();
      code.getStatic(Bridge.TYPE, "allocated", AFTER);
      code.swap();
      code.push(site);
      code.invokeInterface(AFTER, Method.getMethod("void accept(Object, int)"));
    }
  }
}
