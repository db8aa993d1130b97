cdef struct _Span:
    double length, x, y, lever_a, lever_b, speed

cdef void drive(Constraint constraint, Doubles world, double dt) noexcept nogil
cdef void apply_field(Doubles field, Doubles zone, Doubles body) noexcept nogil
cdef double _speed_within_limits(Doubles record, double position, double dt) noexcept nogil
cdef Point _arm(Doubles body, Doubles anchor) noexcept nogil
cdef _Span _span(Constraint constraint) noexcept nogil
cdef void _pull(Constraint spring, double dt) noexcept nogil
cdef void _add_force(Doubles body, double force, double x, double y, double lever) noexcept nogil
cdef void _undo_overshoot(Constraint limit, Doubles world, double dt) noexcept nogil
cdef void _shift(Doubles body, double way, double x, double y) noexcept nogil
