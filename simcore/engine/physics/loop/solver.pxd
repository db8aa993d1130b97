ctypedef (double, double, double) Velocity

cdef bint solve(Island *island, Doubles world, double dt) noexcept nogil
@cython.locals(cut_short=bint)
cdef bint _converge(Island *island, int channel, Doubles world, double dt) noexcept nogil
cdef void _list_unknowns(Island *island, int channel) noexcept nogil
cdef void _add_unknown(Island *island, Doubles place) noexcept nogil
cdef void _add_momentum(Island *island, double momentum) noexcept nogil
cdef double _pass(Island *island, int channel, double dt) noexcept nogil
cdef double solve_constraint(Constraint constraint, double dt, bint keep) noexcept nogil
cdef Velocity _velocity(Doubles body) noexcept nogil
cdef double _add_change(double energy, Doubles body, Velocity old) noexcept nogil
cdef double contact_error(Arbiter arbiter, int channel) noexcept nogil
cdef double _solve_contacts(Arbiter arbiter, int channel) noexcept nogil
cdef double _normal_change(Arbiter arbiter, Doubles contact, int channel) noexcept nogil
cdef double _relative_speed(Arbiter arbiter, Doubles contact, double nx, double ny, int channel) noexcept nogil
cdef void apply_impulse(Arbiter arbiter, Doubles contact, double jx, double jy, int channel) noexcept nogil
cdef (int, int, int, int) _slots(int channel) noexcept nogil
