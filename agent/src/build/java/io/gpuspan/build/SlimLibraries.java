package io.gpuspan.build;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import net.bytebuddy.jar.asm.AnnotationVisitor;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * A step of the build. It copies a jar, and leaves out of the libraries' classes what only
 * compilers and debuggers read. Their code and line numbers stay. Arguments: {@code FROM TO}.
 */
final class SlimLibraries extends ClassVisitor {
  private SlimLibraries(ClassVisitor next) {
    super(Opcodes.ASM9, next);
  }

  public static void main(String[] arguments) throws IOException {
    try (ZipFile from = new ZipFile(arguments[0]);
        var to =
            new ZipOutputStream(new BufferedOutputStream(new FileOutputStream(arguments[1])))) {
      to.setLevel(Deflater.NO_COMPRESSION); // the next step compresses
      for (ZipEntry entry : Collections.list(from.entries())) {
        byte[] bytes = from.getInputStream(entry).readAllBytes();
        to.putNextEntry(new ZipEntry(entry.getName()));
        to.write(isOfLibrary(entry.getName()) ? slim(bytes) : bytes);
      }
    }
  }

  private static boolean isOfLibrary(String name) {
    boolean isOwn = name.startsWith("io/gpuspan/") || name.startsWith("java/");
    return name.endsWith(".class") && (!isOwn || name.contains("/shaded/"));
  }

  private static byte[] slim(byte[] bytes) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(bytes).accept(new SlimLibraries(writer), 0);
    return writer.toByteArray();
  }

  @Override
  public void visitSource(String file, String inlinedLines) {
    super.visitSource(file, null);
  }

  /** Kotlin's metadata is for its compiler and its reflection library, which is not in the jar. */
  @Override
  public AnnotationVisitor visitAnnotation(String type, boolean isVisible) {
    return isVisible && !type.equals("Lkotlin/Metadata;")
        ? super.visitAnnotation(type, true)
        : null;
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String type, String signature, String[] exceptions) {
    return new MethodVisitor(api, super.visitMethod(access, name, type, signature, exceptions)) {
      @Override
      public AnnotationVisitor visitAnnotation(String type, boolean isVisible) {
        return isVisible ? super.visitAnnotation(type, true) : null;
      }

      @Override
      public AnnotationVisitor visitParameterAnnotation(int index, String type, boolean isVisible) {
        return isVisible ? super.visitParameterAnnotation(index, type, true) : null;
      }

      @Override
      public void visitLocalVariable(
          String name, String type, String signature, Label from, Label to, int index) {}
    };
  }
}
