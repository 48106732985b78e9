libcudalearn_a_SOURCES += src/device/device.h src/device/doctor.h
