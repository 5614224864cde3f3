package io.gpuspan.e2e;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Replaces {@code @Test} on a method whose first parameter is a {@link Jdk}.
 *
 * <p>To share one child JVM between the methods of a class, annotate the class with
 * {@code @ParameterizedClass} and this {@code @EnumSource} instead, and start the child in a static
 * {@code @BeforeParameterizedClassInvocation} method that takes the {@code Jdk}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@EnumSource(
    value = Jdk.class,
    names = {"JDK17", "JDK25"})
public @interface OnEachJdk {}
