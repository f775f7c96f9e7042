// The standard gates that are not rows of the gate table.

// stdgates.inc and Qiskit's qelib1.inc. Phases are Qiskit's.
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
gate cs a, b { ctrl @ s a, b; }
gate csdg a, b { ctrl @ sdg a, b; }
gate crx(theta) a, b { ctrl @ rx(theta) a, b; }
gate cry(theta) a, b { ctrl @ ry(theta) a, b; }
gate crz(theta) a, b { ctrl @ rz(theta) a, b; }
gate cp(theta) a, b { ctrl @ p(theta) a, b; }
gate cu1(theta) a, b { ctrl @ p(theta) a, b; }
gate cphase(theta) a, b { ctrl @ p(theta) a, b; }
gate cu3(theta, phi, lambda) a, b { ctrl @ U(theta, phi, lambda) a, b; }
gate cu(theta, phi, lambda, gamma) a, b { p(gamma) a; ctrl @ U(theta, phi, lambda) a, b; }
gate rxx(theta) a, b { h a; h b; rzz(theta) a, b; h a; h b; }
gate ryy(theta) a, b { sx a; sx b; rzz(theta) a, b; sxdg a; sxdg b; }
gate rzx(theta) a, b { h b; rzz(theta) a, b; h b; }
gate dcx a, b { cx a, b; cx b, a; }

gate ccx a, b, c { ctrl(2) @ x a, b, c; }
gate ccz a, b, c { ctrl(2) @ z a, b, c; }
gate cswap a, b, c { ctrl @ swap a, b, c; }
gate c3x a, b, c, d { ctrl(3) @ x a, b, c, d; }
gate c3sqrtx a, b, c, d { ctrl(3) @ sx a, b, c, d; }
gate c3sx a, b, c, d { ctrl(3) @ sx a, b, c, d; }
gate c4x a, b, c, d, e { ctrl(4) @ x a, b, c, d, e; }

// Toffolis up to relative phases: the last control chooses between Z and Y on the target.
gate rccx a, b, c { ctrl @ negctrl @ z a, b, c; ctrl(2) @ y a, b, c; }
gate rc3x a, b, c, d { ctrl(2) @ negctrl @ z a, b, c, d; ctrl(3) @ y a, b, c, d; ctrl @ s a, b; }

// Amazon Braket's names, with its phases.
gate i a { id a; }
gate si a { sdg a; }
gate ti a { tdg a; }
gate v a { sx a; }
gate vi a { sxdg a; }
gate phaseshift(theta) a { p(theta) a; }
gate prx(theta, phi) a { r(theta, phi) a; }
gate cnot a, b { cx a, b; }
gate cv a, b { csx a, b; }
gate ccnot a, b, c { ccx a, b, c; }
gate cphaseshift(theta) a, b { cp(theta) a, b; }
gate cphaseshift00(theta) a, b { x b; negctrl @ p(theta) a, b; x b; }
gate cphaseshift01(theta) a, b { negctrl @ p(theta) a, b; }
gate cphaseshift10(theta) a, b { negctrl @ p(theta) b, a; }
gate pswap(theta) a, b { swap a, b; rzz(theta) a, b; gphase(theta/2); }
gate xx(theta) a, b { rxx(theta) a, b; }
gate yy(theta) a, b { ryy(theta) a, b; }
gate zz(theta) a, b { rzz(theta) a, b; }
gate xy(theta) a, b { rxx(-theta/2) a, b; ryy(-theta/2) a, b; }
gate ms(first, second, theta) a, b {
  rz(-first) a; rz(-second) b; rxx(theta) a, b; rz(first) a; rz(second) b;
}
