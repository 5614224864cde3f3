package io.gpuspan.e2e.rocm;

import io.gpuspan.demo.HipSaxpy;
import io.gpuspan.e2e.ReportJson;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A command that several of AMD's layers see counts once in the profile. */
class CountsIT {
  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void throughHip(Rocm rocm) {
    ReportJson.assertProfileAgreesWithSpans(
        () -> rocm.app(HipSaxpy.class, Rocm.BUILT.resolve("saxpy-gfx900.hsaco")));
  }
}
