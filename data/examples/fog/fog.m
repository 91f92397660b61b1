function out = fog(img) %#codegen
% FOG  Removes fog from a uint8 RGB image and stretches its contrast.
%   All arithmetic is on whole numbers, so every version gives the same image.

rgb = double(img);

% In a clear image some channel of each pixel is dark: what is left there is fog.
dark = min(rgb, [], 3);
veil = smooth_veil(dark);

% Take away nine tenths of the veil, and scale up the light that got through it.
veil = floor(0.9 * min(veil, dark));
restored = floor(255 * (rgb - veil) ./ (255 - veil));
gray = floor((77 * restored(:, :, 1) + 150 * restored(:, :, 2) + 29 * restored(:, :, 3)) / 256);

count = build_histogram(gray);
table = stretch_table(count);
out = table(restored + 1);
end

function veil = smooth_veil(veil)
weights = [1 2 1; 2 4 2; 1 2 1];
for pass = 1:3
    padded = veil([1, 1:end, end], [1, 1:end, end]);
    veil = round(conv2(padded, weights, 'valid') / 16);
end
end

function count = build_histogram(gray)
% One bin for each gray level.
count = zeros(256, 1);
for p = 1:numel(gray)
    bin = gray(p) + 1;
    count(bin) = count(bin) + 1;
end
end

function table = stretch_table(count)
% The darkest hundredth of the pixels becomes black, and the brightest white.
below = cumsum(count);
low = sum(100 * below <= below(end));
high = max(sum(100 * below < 99 * below(end)), low + 1);
table = uint8(floor(255 * ((0:255) - low) / (high - low)));
end
