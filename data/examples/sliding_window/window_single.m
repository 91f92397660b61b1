function [average, variance] = window_single(signal) %#codegen
% WINDOW_SINGLE  Mean and variance of each 256 consecutive samples.
%   One pass over each window (Welford's method), in single precision.

width = 256;
count = numel(signal) - width + 1;
average = zeros(count, 1, 'single');
variance = zeros(count, 1, 'single');
for first = 1:count
    middle = single(0);
    squares = single(0);
    for k = 1:width
        sample = signal(first + k - 1);
        step = sample - middle;
        middle = middle + step / k;
        squares = squares + step * (sample - middle);
    end
    average(first) = middle;
    variance(first) = squares / (width - 1);
end
end
