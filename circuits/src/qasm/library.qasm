// The names of stdgates.inc and of Qiskit's qelib1.inc that are not rows of the gate table.
// Phases are Qiskit's.
gate u(theta, phi, lambda) a { U(theta, phi, lambda) a; }
gate u3(theta, phi, lambda) a { U(theta, phi, lambda) a; }
gate u2(phi, lambda) a { U(pi/2, phi, lambda) a; }
gate u1(theta) a { p(theta) a; }
gate u0(ticks) a { id a; }
gate phase(theta) a { p(theta) a; }

gate CX a, b { ctrl @ x a, b; }
gate cx a, b { ctrl @ x a, b; }
gate cy a, b { ctrl @ y a, b; }
gate cz a, b { ctrl @ z a, b; }
gate ch a, b { ctrl @ h a, b; }
gate csx a, b { ctrl @ sx a, b; }
gate crx(theta) a, b { ctrl @ rx(theta) a, b; }
gate cry(theta) a, b { ctrl @ ry(theta) a, b; }
gate crz(theta) a, b { ctrl @ rz(theta) a, b; }
gate cp(theta) a, b { ctrl @ p(theta) a, b; }
gate cu1(theta) a, b { ctrl @ p(theta) a, b; }
gate cphase(theta) a, b { ctrl @ p(theta) a, b; }
gate cu3(theta, phi, lambda) a, b { ctrl @ U(theta, phi, lambda) a, b; }
gate cu(theta, phi, lambda, gamma) a, b { p(gamma) a; ctrl @ U(theta, phi, lambda) a, b; }
gate rxx(theta) a, b { h a; h b; rzz(theta) a, b; h a; h b; }

gate ccx a, b, c { ctrl(2) @ x a, b, c; }
gate cswap a, b, c { ctrl @ swap a, b, c; }
gate c3x a, b, c, d { ctrl(3) @ x a, b, c, d; }
gate c3sqrtx a, b, c, d { ctrl(3) @ sx a, b, c, d; }
gate c4x a, b, c, d, e { ctrl(4) @ x a, b, c, d, e; }

// Toffolis up to relative phases: the last control chooses between Z and Y on the target.
gate rccx a, b, c { ctrl @ negctrl @ z a, b, c; ctrl(2) @ y a, b, c; }
gate rc3x a, b, c, d { ctrl(2) @ negctrl @ z a, b, c, d; ctrl(3) @ y a, b, c, d; ctrl @ s a, b; }
