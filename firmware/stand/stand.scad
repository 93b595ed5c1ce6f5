// A camera stand and paper guides for a Raspberry Pi Camera Module 3. Lengths are in millimetres.
// Export a part, lying as it is printed:   openscad -D 'part="arm"' -o arm.stl stand.scad
// In the assembly, the lens is above the origin and the post stands behind it, towards +y.

part = "assembly"; // [assembly, foot, post, extension, arm, a4_guide, slip_guide]
paper = "a4";      // [a4, slip]
play = 0.25;       // on each side of a peg: raise it if your printer's joints are tight

// The lens's height above the desk, and the paper's size.
a4_height = 320;
slip_height = 200;
a4 = [297, 210];
slip = [210, 100];

reach = 150; // from the lens to the middle of the post, which keeps the post out of view
post = 24;
peg = 15;
peg_length = 22;
foot = [130, 80, 6];
foot_front = reach - 26;
collar = 30; // the height of the foot's stub, and of the arm's socket
arm_thickness = 6;
spacer = 4;
lens_drop = 9; // from the back of the camera's board to the front of its lens
holes = [21, 12.5]; // one pair is level with the lens, and the ribbon leaves on the side away from the other
guide = [12, 3];

post_length = slip_height + lens_drop + spacer + arm_thickness - 2 * collar;
$fn = 32;

// Camera Module 3 sees 66° by 41°.
assert(a4_height * tan(41 / 2) > a4.y / 2 + 10, "A4 needs 10 mm to spare on each side");
assert(a4_height * tan(41 / 2) < foot_front, "the foot is in view");

module block(size) translate([-size.x / 2, -size.y / 2, 0]) cube(size);
module peg() block([peg, peg, peg_length]);
module socket() translate([0, 0, -0.01]) block([peg + 2 * play, peg + 2 * play, peg_length + 1]);

// Each piece has a peg on top and a socket underneath, so that it prints upright without supports.
module column(length) {
    difference() {
        block([post, post, length]);
        socket();
    }
    translate([0, 0, length]) peg();
}

// Screw or clamp it down: the arm would tip it.
module foot() {
    back = foot_front - reach + foot.y;
    difference() {
        translate([0, back - foot.y / 2, 0]) block(foot);
        for (x = [-1, 1] * (foot.x / 2 - 12), y = [back - 12, back - foot.y + 12])
            translate([x, y, -1]) cylinder(d = 4.5, h = foot.z + 2);
        translate([0, foot_front - reach, -1]) block([post + 2 * play, 16, foot.z + 2]); // for a guide's tongue
    }
    hull() {
        block([post, post, collar]);
        translate([0, 12, 0]) block([2.5 * post, post + 24, foot.z]);
    }
    translate([0, 0, collar]) peg();
}

// The ribbon runs back along the underside, between the ribs, and then down the front of the post.
module arm() {
    top = collar - arm_thickness;
    difference() {
        union() {
            block([post, post, collar]);
            translate([-15, -reach - 18, top]) cube([30, reach + 18 + post / 2, arm_thickness]);
            for (x = [-15, 11]) hull() {
                translate([x, -post / 2, 0]) cube([4, post, collar]);
                translate([x, -reach + 25, top]) cube([4, 1, arm_thickness]);
            }
            at_camera_holes() translate([0, 0, top - spacer]) cylinder(d = 4.4, h = spacer + 1);
        }
        socket();
        at_camera_holes() cylinder(d = 2.2, h = collar + 1);
    }
}

module at_camera_holes() {
    for (x = [-1, 1] * holes.x / 2, y = [0, -holes.y]) translate([x, y - reach, 0]) children();
}

// Its tongue sits in the foot. Paper pushed into its corner is centred under the lens.
module guide(size) {
    corner = [-size.x / 2 - guide.x, size.y / 2];
    translate(corner) cube([size.x / 2 + guide.x + post / 2, guide.x, guide.y]);
    translate(corner - [0, 60]) cube([guide.x, 60 + guide.x, guide.y]);
    translate([-post / 2, corner.y]) cube([post, foot_front + 8 - corner.y, guide.y]);
}

module assembly(height, size) {
    extension = height - slip_height;
    translate([0, reach, 0]) {
        color("dimgray") foot();
        color("slategray") translate([0, 0, collar]) column(post_length);
        if (extension > 0) color("lightslategray") translate([0, 0, collar + post_length]) column(extension);
        color("dimgray") translate([0, 0, collar + post_length + extension]) arm();
    }
    color("darkorange") guide(size);
    color("white") block([size.x, size.y, 0.5]);
    color("seagreen") translate([0, -2.5, height + lens_drop - 1]) block([25, 24, 1]);
    color("black") translate([0, 0, height]) cylinder(d = 9, h = lens_drop);
    color("skyblue", 0.15) linear_extrude(height, scale = 0.01)
        square(2 * height * [tan(66 / 2), tan(41 / 2)], center = true);
}

if (part == "assembly") assembly(paper == "a4" ? a4_height : slip_height, paper == "a4" ? a4 : slip);
else if (part == "foot") foot();
else if (part == "post") column(post_length);
else if (part == "extension") column(a4_height - slip_height);
else if (part == "arm") translate([0, 0, collar]) rotate([0, 180, 0]) arm();
else if (part == "a4_guide") guide(a4);
else if (part == "slip_guide") guide(slip);
else assert(false, str("there is no part called ", part));
