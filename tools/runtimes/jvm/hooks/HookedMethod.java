package loadlab.probe;

import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AdviceAdapter;
import org.objectweb.asm.commons.Method;

/** Rewrites a method to call a hook when it starts, and when it returns or throws. Stack traces stay the same. */
final class HookedMethod extends AdviceAdapter {
  private static final Type OBJECT = Type.getType(Object.class);
  private static final Type FUNCTION = Type.getType(BiFunction.class);
  private static final Type CONSUMER = Type.getType(BiConsumer.class);

  private final int hookIndex;
  private final boolean hasFrames;
  private final Label body = new Label();
  private int exit;

  HookedMethod(MethodVisitor next, int access, String name, String descriptor, int hookIndex, boolean hasFrames) {
    super(ASM9, next, access, name, descriptor);
    this.hookIndex = hookIndex;
    this.hasFrames = hasFrames;
  }

  @Override
  protected void onMethodEnter() {
    getStatic(Bridge.TYPE, "entries", Type.getType(BiFunction[].class));
    push(hookIndex);
    arrayLoad(FUNCTION);
    if ((methodAccess & ACC_STATIC) == 0) loadThis();
    else push((String) null);
    loadArgArray();
    invokeInterface(FUNCTION, Method.getMethod("Object apply(Object, Object)"));
    exit = newLocal(OBJECT);
    storeLocal(exit);
    mark(body);
  }

  @Override
  protected void onMethodExit(int opcode) {
    // The method may still catch what it throws.
    if (opcode == ATHROW) return;
    if (opcode == ARETURN) dup();
    else push((String) null);
    passTo("returned");
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    // Declared last, so that the method's own handlers come first.
    Label handler = mark();
    mv.visitTryCatchBlock(body, handler, handler, null);
    if (hasFrames) visitFrame(F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
    dup();
    passTo("threw");
    throwException();
    super.visitMaxs(maxStack, maxLocals);
  }

  /** Takes the value on top of the stack. */
  private void passTo(String consumer) {
    getStatic(Bridge.TYPE, consumer, CONSUMER);
    swap();
    loadLocal(exit);
    swap();
    invokeInterface(CONSUMER, Method.getMethod("void accept(Object, Object)"));
  }
}
