cdef void set_pose(Doubles body, double x, double y, double angle) noexcept nogil
cdef Point probe(Doubles body, Doubles record) noexcept nogil
